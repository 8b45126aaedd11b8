"""From files, objects in memory and named data sets to a Graph.

`reading.read_graph` takes three steps, and none turns back:

    sources, formats/    find the node and edge tables, and parse them into `Tables`
    recognition          settle which column plays each role, by name and by content
    assembly             read ids, labels, splits and links, check them, and report
"""
