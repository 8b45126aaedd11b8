from dataclasses import replace

import numpy as np
from playwright.sync_api import expect

import gcb
from gcb.explain.classes import most_confused_pair, telling_apart
from gcb.explain.overview import confusion_matrix
from tests.samples import topic_graph
from tests.ui.actions import button, go_to
from tests.ui.usability import faults


def test_it_opens_on_the_most_confused_pair(server, open_page, demo_model):
    classified = demo_model.classified
    label, predicted, often, _ = most_confused_pair(classified, confusion_matrix(classified))
    page = open_page(f"{server}/overview?model=demo")
    expect(page.locator(".verdict .chip")).to_have_text([label, predicted])
    expect(page.locator("[data-slot=classes] tbody tr")).to_have_count(len(demo_model.classes))
    button(page, "List those nodes").click()
    expect(page.locator(".nodes")).to_contain_text(f"of {often} nodes")
    button(page, "What tells them apart?").click()
    names = [
        demo_model.concepts[at]
        for side in telling_apart(classified, label, predicted)
        for at, _ in side
    ]
    expect(page.locator("#dialog .link")).to_have_text(names)
    page.locator("#dialog .link").first.click()
    expect(page.locator("[data-slot=detail] h2")).to_have_text(names[0])


def test_fifty_classes_and_many_concepts_stay_readable(server, open_page, gcb_home):
    graph = topic_graph(per_class=170)
    labels = np.arange(len(graph)) % 50
    texts = [
        f"{text} See shelf s{label}x." for text, label in zip(graph.texts, labels, strict=True)
    ]
    classes = tuple(f"Shelf {label}" for label in range(50))
    shelves = replace(graph, texts=texts, labels=labels, classes=classes)
    path = gcb_home / "models" / "shelves.gcb"
    gcb.train(shelves, concept_list=[f"s{n}x" for n in range(130)], concepts=130).save(path)

    page = open_page(f"{server}/concepts?model=shelves")
    expect(button(page, "In the model (130)")).to_be_visible()
    expect(page.locator(".group [aria-expanded=true]")).to_have_count(1)
    page.locator(".group [aria-expanded=false]").first.click()
    expect(page.locator(".group [aria-expanded=true]")).to_have_count(2)
    go_to(page, "Overview")
    expect(page.locator(".confusion")).to_contain_text("Labelled")
    expect(page.locator(".matrix")).to_have_count(0)
    assert faults(page) == {}
    path.unlink()
