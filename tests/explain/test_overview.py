from sklearn.metrics import balanced_accuracy_score, f1_score

import gcb
from gcb.bottleneck.metrics import score
from gcb.explain import overview


def test_filters_agree_with_explanations(demo_model):
    concept = demo_model.concepts[0]
    everything = demo_model.select(gcb.Selection())
    assert set(everything["split"]) == {"validation"}
    explained = [demo_model.explain(node) for node in everything["id"]]
    rules = {
        gcb.Selection(misclassified=True): lambda e: e.label != e.prediction,
        gcb.Selection(confidence=(0.3, 0.8)): lambda e: 0.3 <= e.confidence <= 0.8,
        gcb.Selection(concept=concept): lambda e: e.measured[0] > 0,
        gcb.Selection(changed_by_neighbours=True): lambda e: (
            e.prediction != demo_model.explain(text=document(demo_model, e.node)).prediction
        ),
    }
    for selection, rule in rules.items():
        assert list(demo_model.select(selection)["id"]) == [e.node for e in explained if rule(e)]


def document(model, node):
    return model.graph.documents[model.graph.row(node)]


def test_scores_confusions_and_coverage_agree_with_the_table(demo_model):
    table, classes = demo_model.select(gcb.Selection()), demo_model.graph.classes
    right, found = table["label"] == table["prediction"], demo_model.scores["validation"]
    pair = table["label"], table["prediction"]
    assert abs(found.f1 - 100 * f1_score(*pair, average="macro")) < 1e-9
    assert abs(found.balanced_accuracy - 100 * balanced_accuracy_score(*pair)) < 1e-9
    assert found.f1_interval[0] < found.f1 < found.f1_interval[1]
    counts = overview.confusion_matrix(demo_model.classified)
    for (label, predicted), count in table.groupby(["label", "prediction"]).size().items():
        assert counts[classes.index(label), classes.index(predicted)] == count
    for point in overview.coverage_curve(demo_model.classified):
        kept = table["confidence"] >= point.threshold
        assert (point.coverage, point.accuracy) == (kept.mean(), right[kept].mean())
    assert abs(table["confidence"].mean() - right.mean()) < 0.05


def test_a_confusion_is_traced_to_the_concepts_that_push_it(demo_model):
    classified = demo_model.classified
    counts = overview.confusion_matrix(classified)
    label, prediction, _ = overview.commonest_confusions(classified, counts)[0]
    selection = gcb.Selection(label=label, prediction=prediction)
    concept, push = overview.confusing_concepts(classified, selection)[0]

    def lead(node, off):
        logits = demo_model.explain(node, off=off).logits
        return logits[prediction] - logits[label]

    falls = [lead(node, []) - lead(node, [concept]) for node in demo_model.select(selection)["id"]]
    assert abs(push - sum(falls) / len(falls)) < 1e-3


def test_few_nodes_give_no_certainty(model):
    assert overview.trusted_point(overview.coverage_curve(model.classified)) is None
    assert score([0], [1]).accuracy_interval == score([0], [0]).accuracy_interval == (0, 100)


def test_the_three_cases_are_what_they_claim(demo_model):
    switch, neighbours, mistake = demo_model.cases
    flipped = demo_model.explain(switch.node, off=[switch.concept])
    assert flipped.prediction != flipped.before.prediction
    alone = demo_model.explain(text=document(demo_model, neighbours.node))
    assert alone.prediction != demo_model.explain(neighbours.node).prediction
    assert mistake.node in set(demo_model.select(gcb.Selection(misclassified=True))["id"])
