"""What the Train page asks of a training process, and what that process reports back."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from gcb.graph.graph import Graph
from gcb.readers.columns import Columns
from gcb.readers.options import Direction, LabelMode, Options
from gcb.readers.reading import read_with_files


@dataclass(frozen=True)
class GraphInput:
    """The arguments of `read_graph`, as a value that can be compared and sent."""

    source: str
    edges: str | None = None
    columns: Columns = field(default_factory=Columns)
    class_names: tuple[tuple[str, str], ...] = ()
    encoding: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    labels: LabelMode | None = None
    direction: Direction | None = None
    model_facts: tuple[str, ...] = ()  # the columns of a model that the rows are read for
    changed: int = 0  # when named files last did, so that a corrected one is read again

    @property
    def options(self) -> Options:
        """As the readers take them."""
        return Options(
            columns=self.columns,
            class_names=dict(self.class_names),
            encoding=self.encoding,
            sheet=self.sheet,
            header_row=self.header_row,
            labels=self.labels,
            direction=self.direction,
            model_facts=self.model_facts,
        )

    def read(self) -> Graph:
        """Read the graph from its files."""
        return read_with_files(self.source, self.edges, self.options)[0]


@dataclass(frozen=True)
class TrainingRequest:
    """What to train on, how, and where the model should go."""

    graph: GraphInput
    output: Path
    concepts: int | None = None
    recipe: str = "default"
    concept_list: list[str] | None = None
    llm: str | None = None
    about: str = ""
    approved: frozenset[str] = frozenset()  # the plan of the LLM requests that the visitor saw
    keep: Path | None = None
    all_labels: bool = False
    classes: dict[str, str] | None = None  # names to descriptions


@dataclass
class TrainingStatus:
    """How far a run has come: `done` of the `total` steps of its `stage`."""

    stage: str = "Starting"
    done: int = 0
    total: int = 0
    finished_stages: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None


REQUEST, STATUS = TypeAdapter(TrainingRequest), TypeAdapter(TrainingStatus)
