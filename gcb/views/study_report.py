"""A study as one HTML page that needs no script and no network."""

from jinja2 import Environment, StrictUndefined

from gcb.experiments.study import Study
from gcb.views.study_charts import encoder_charts, robustness_charts
from gcb.views.study_tables import (
    Table,
    concept_tables,
    encoder_tables,
    method_tables,
    protocol_sentence,
    setting_title,
)

_PAGE = """\
{% macro table(shown, heat=false) %}
{% set low, high = span(shown) %}
<figure>
<table>
<caption>{{ shown.title }}</caption>
<tr><td></td>{% for column in shown.columns %}<th scope="col">{{ column }}</th>{% endfor %}</tr>
{% for name, cells in shown.rows.items() %}
<tr><th scope="row">{{ name }}</th>
{% for cell in cells %}
{% if cell is none %}<td>–</td>
{% elif heat %}
{% set lightness = 98 - 36 * ((cell.mean - low) / (high - low)) ** 2 %}
<td style="background: hsl(208 75% {{ lightness | round(1) }}%)">{{ cell }}</td>
{% elif cell.best %}<td><b>{{ cell }}</b></td>
{% else %}<td>{{ cell }}</td>
{% endif %}
{% endfor %}
</tr>
{% endfor %}
</table>
{% if shown.notes %}<figcaption>{{ shown.notes | join(" ") }}</figcaption>{% endif %}
</figure>
{% endmacro %}
{% macro chart(shown) %}
<h3>{{ shown.title }}</h3><img alt="{{ shown.title }}" src="{{ shown.address }}">
{% endmacro %}
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>GCB study: {{ study.text_encoders | join(", ") }}</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: white;
       max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
section { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(34rem, 100%), 1fr));
          gap: 1.5rem 2.5rem }
figure { margin: 0; overflow-x: auto }
figcaption { font-size: 12px; color: #566070; margin-top: .4rem }
img { max-width: 100% }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
caption { text-align: left; font-weight: 600; padding-bottom: .3rem }
td, th { padding: .15rem .5rem; border-bottom: 1px solid #dde2e8; text-align: right }
td { white-space: nowrap }
th { font-weight: 500 }
th[scope=row] { text-align: left }
</style>
<h1>GCB study: {{ study.text_encoders | join(", ") }}</h1>
<p>F1 is macro-F1 and BACC is balanced accuracy. {{ protocol }} All methods read the same text
vectors ({{ study.text_encoders.values() | unique | join(", ") }}) and share each seed's split.
The baselines' losses are class-balanced unless a note says otherwise.</p>
{% if study.failures %}
<h2>Left out</h2>
<ul>{% for failure in study.failures %}<li>{{ failure }}</li>{% endfor %}</ul>
{% endif %}
{% if methods %}
<h2>Methods</h2>
{% for shown in curves %}{{ chart(shown) }}{% endfor %}
<section>{% for shown in methods %}{{ table(shown) }}{% endfor %}</section>
{% endif %}
{% if concepts %}
<h2>Number of concepts and share of training nodes</h2>
<p>Darker is better, within each map.</p>
<section>{% for shown in concepts %}{{ table(shown, heat=true) }}{% endfor %}</section>
{% endif %}
{% if encoders %}
<h2>Graph encoders</h2>
{% for shown in bars %}{{ chart(shown) }}{% endfor %}
<section>{% for shown in encoders %}{{ table(shown) }}{% endfor %}</section>
{% endif %}
{% if majorities %}
<h2>Majority classes under label shift</h2>
{% for place, of_seeds in majorities.items() %}
<details><summary>{{ place }}</summary>
<ol start="0">{% for names in of_seeds %}<li>{{ names | join("; ") }}</li>{% endfor %}</ol>
</details>
{% endfor %}
{% endif %}
</html>
"""


def report(study: Study) -> str:
    pages = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    majorities = {
        f"{entry.graph}, by seed. {setting_title(entry.setting)}": entry.result.majority_classes
        for entry in study.entries
        if entry.setting.kind == "ood"
    }
    page = pages.from_string(_PAGE).render(
        study=study,
        protocol=protocol_sentence(study),
        curves=robustness_charts(study),
        methods=method_tables(study),
        concepts=concept_tables(study),
        bars=encoder_charts(study),
        encoders=encoder_tables(study),
        majorities=majorities,
        span=_span,
    )
    return page.lstrip()


def _span(table: Table) -> tuple[float, float]:
    """At least 5 points wide, so that a heat map does not make a pattern of noise."""
    means = [cell.mean for cells in table.rows.values() for cell in cells if cell is not None]
    return min(*means, max(means) - 5), max(means)
