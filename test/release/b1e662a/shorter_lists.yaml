# Each overrides a preset's list at the length that it had in b1e662a.
/a/battery:
  ros__parameters: {kind: battery, preset: a123_26650_lfp, rc_resistances: [0.01, 0.02]}
/b/battery:
  ros__parameters:
    kind: battery
    preset: panasonic_18650pf
    resistance_factors: [3.0, 2.0, 1.5, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]
