# lagged_counts on narrow bins.
defaults: [lagged_counts, _self_]
label: lagged_counts_fine
width: 0.1
