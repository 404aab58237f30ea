# Independent Poisson streams: the right answer is the empty graph.
defaults: [weak, _self_]
label: poisson
k: 0
