# How much does a target gain from taking over a share of the pretraining episodes?
version: 1
finding: There, an exposure of 5% adds 13.4 points.
protocol: pretrain_exposed
targets: [ur5e_umi, google]
variants:
  0%: {protocol: strict}
  5% ur5e_umi: {targets: [ur5e_umi], exposure: {ur5e_umi: 5}}
  30% ur5e_umi: {targets: [ur5e_umi], exposure: {ur5e_umi: 30}}
  100% ur5e_umi: {targets: [ur5e_umi], exposure: {ur5e_umi: 100}}
  oracle ur5e_umi: {targets: [ur5e_umi], posttrain: {robot: ur5e_umi}, protocol: not_zero_shot}
  5% google: {targets: [google], exposure: {google: 5}}
  30% google: {targets: [google], exposure: {google: 30}}
  100% google: {targets: [google], exposure: {google: 100}}
  oracle google: {targets: [google], posttrain: {robot: google}, protocol: not_zero_shot}

  0%, absolute/world_delta: {state: absolute, action: world_delta, protocol: strict}
  5% ur5e_umi, absolute/world_delta: {state: absolute, action: world_delta, targets: [ur5e_umi], exposure: {ur5e_umi: 5}}
  5% google, absolute/world_delta: {state: absolute, action: world_delta, targets: [google], exposure: {google: 5}}

  0%, absolute/eef_delta: {state: absolute, action: eef_delta, protocol: strict}
  5% ur5e_umi, absolute/eef_delta: {state: absolute, action: eef_delta, targets: [ur5e_umi], exposure: {ur5e_umi: 5}}
  5% google, absolute/eef_delta: {state: absolute, action: eef_delta, targets: [google], exposure: {google: 5}}

  0%, eef_delta/world_delta: {state: eef_delta, action: world_delta, protocol: strict}
  5% ur5e_umi, eef_delta/world_delta: {state: eef_delta, action: world_delta, targets: [ur5e_umi], exposure: {ur5e_umi: 5}}
  5% google, eef_delta/world_delta: {state: eef_delta, action: world_delta, targets: [google], exposure: {google: 5}}
comparisons:
  Exposure to ur5e_umi: {budget: total, sweep: exposure, target: ur5e_umi}
  Exposure to google: {budget: total, sweep: exposure, target: google}
