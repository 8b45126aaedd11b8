"""From files, objects in memory and named data sets to a Graph.

reading -> sources -> formats/   find the node and edge tables, and parse them into `Tables`
        -> recognition           settle which column plays each role
        -> assembly              read ids, labels, splits and links, check them, and report
"""
