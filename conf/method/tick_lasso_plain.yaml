# The plain likelihood lasso, whose nonzeros are the graph.
defaults: [tick_lasso, _self_]
label: tick_lasso_plain
plain: true
