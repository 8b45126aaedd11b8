"""Writing all of a study's outputs."""

from pathlib import Path

from gcb.atomic import replacing
from gcb.experiments.study import Study
from gcb.views.spreadsheet import to_csv
from gcb.views.study_report import report
from gcb.views.study_tables import latex, results_frame, seeds_frame


def write_study(study: Study, folder: str | Path) -> list[Path]:
    """The paths of the HTML report, the two CSV files and the LaTeX tables."""
    contents = {
        "study.html": report(study).encode(),
        "study.csv": to_csv(results_frame(study)),
        "study-seeds.csv": to_csv(seeds_frame(study)),
        "study.tex": latex(study).encode(),
    }
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        with replacing(Path(folder, name)) as file:
            file.write(content)
    return [Path(folder, name) for name in contents]
