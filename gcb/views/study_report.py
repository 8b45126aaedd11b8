"""A study as one HTML page that needs no script and no network."""

from gcb.experiments.study import Study
from gcb.views.study_charts import encoder_charts, robustness_charts
from gcb.views.study_tables import (
    concept_tables,
    encoder_tables,
    method_tables,
    protocol_sentence,
    setting_title,
)
from gcb.views.templates import macros


def report(study: Study) -> str:
    majorities = {
        f"{entry.graph}, by seed. {setting_title(entry.setting)}": entry.result.majority_classes
        for entry in study.entries
        if entry.setting.kind == "ood"
    }
    page = macros("study").page(
        study=study,
        protocol=protocol_sentence(study),
        curves=robustness_charts(study),
        methods=method_tables(study),
        concepts=concept_tables(study),
        bars=encoder_charts(study),
        encoders=encoder_tables(study),
        majorities=majorities,
    )
    return str(page)
