# Shared input and unrecorded cells, but no synapse between recorded cells: the right answer is the empty graph.
defaults: [spiking, _self_]
label: spiking_no_edges
k: 0
