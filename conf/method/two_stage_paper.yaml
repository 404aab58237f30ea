# two_stage with the scaling of Theorem 3.1: R as 1 / alpha, h as alpha squared.
defaults: [two_stage, _self_]
label: two_stage_paper
scaling: paper
