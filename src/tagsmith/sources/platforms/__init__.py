"""Each platform's JSON into posts, the same whether it comes from a file or over the network.

Every `read_*` function is pure. It gives a Post, or a LeftOut that says why there is none, and
raises InputError for JSON of the wrong shape.
"""
