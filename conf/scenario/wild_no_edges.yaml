# All of wild's troubles, but no node acts on another: the right answer is the empty graph.
defaults: [wild, _self_]
label: wild_no_edges
k: 0
