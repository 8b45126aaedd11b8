"""The Explore page as plain Streamlit: toggles, an ego-net and two clouds, all rerun on a click."""

import os

import networkx as nx
import plotly.graph_objects as go
import streamlit as st
from wordcloud import WordCloud

import gcb
from gcb.explain.neighbourhood import neighbourhood

st.set_page_config(layout="wide")
model = st.cache_resource(gcb.load)(os.environ["GCB_MODEL"])
nodes = os.environ["NODES"].split("\n")
st.session_state.step = st.session_state.get("step", 0) + st.button("Next node")
node = nodes[st.session_state.step % len(nodes)]

left, right = st.columns([3, 1])
off = [concept for concept in model.concepts if not right.toggle(concept, value=True)]
explanation = model.explain(node, off=off)
left.write(str(explanation.verdict))

shown = neighbourhood(explanation)
network = nx.Graph(shown.edges)
network.add_node(0)
spots = nx.spring_layout(network, seed=0)
x, y = ([v for a, b in network.edges for v in (spots[a][i], spots[b][i], None)] for i in (0, 1))
dots = go.Scatter(
    x=[p[0] for p in spots.values()], y=[p[1] for p in spots.values()], mode="markers"
)
left.plotly_chart(go.Figure([go.Scatter(x=x, y=y, mode="lines"), dots]), height=300)

activations = (explanation.activations, explanation.trace.text_only)
for column, values in zip(left.columns(2), activations, strict=True):
    weights = {name: a for name, a in zip(model.concepts, values.tolist(), strict=True) if a > 0}
    column.image(WordCloud().generate_from_frequencies(weights or {"none": 1}).to_array())
st.html(f'<i id="drawn">{st.session_state.step} {len(off)}</i>')
