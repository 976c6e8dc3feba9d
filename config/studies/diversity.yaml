# Does pretraining on more robots help, with the same episodes in all, or the same for each?
version: 1
protocol: strict
inspect: {robots: [ur5e_umi, google]}
variants:
  1 source: {pretrain: {sources: 1}, paper: {average: 57.8}}
  8 sources: {pretrain: {sources: 8}, paper: {average: 70.4}}
  32 sources: {pretrain: {sources: 32}, budget: per_source}
  128 sources: {pretrain: {sources: 128}, budget: per_source}
  512 sources: {pretrain: {sources: 512}, paper: {average: 75.7}}
comparisons:
  One total budget: {budget: total, sweep: sources, variants: [1 source, 8 sources, 512 sources]}
  One budget each: {budget: per_source, sweep: sources, variants: [32 sources, 128 sources, 512 sources]}
scales:
  # Its four episodes cannot come from more than four robots.
  smoke:
    variants:
      1 source: {pretrain: {sources: 1}}
      2 sources: {pretrain: {sources: 2}, budget: per_source}
      4 sources: {pretrain: {sources: 4}}
    comparisons:
      One total budget: {budget: total, sweep: sources, variants: [1 source, 4 sources]}
      One budget each: {budget: per_source, sweep: sources, variants: [2 sources, 4 sources]}
