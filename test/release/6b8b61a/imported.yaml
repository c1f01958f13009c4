# Imported from rover.sdf.

# From LinearBatteryPlugin, line 1.
# Run time at 25 W: 2653 s as written, but 32 s as Gazebo really ran it, because fix_issue_225 is
# off. The run time as written is kept; for Gazebo's, add time_scale: 88.4.
# Not carried over: battery_name 'main' (line 2): the node and its topics have names of their own
# Not carried over: voltage '12.6' (line 3): only the first reading; the voltage follows from the
# charge
/**/battery:
  ros__parameters:
    kind: "battery"
    # (Ah) The battery holds this much charge when full.
    capacity: 1.8
    # (Ah) The battery starts with this much charge. If unset, it starts full.
    initial_charge: 1.7
    # (V) A full battery has this open-circuit voltage.
    constant_coef: 12.6
    # (V) The open-circuit voltage changes by this much, in a straight line, from full to empty.
    linear_coef: -3.0
    # (Ω) The battery has this internal series resistance.
    resistance: 0.08
    # (s) A low-pass filter with this time constant smooths the load. At 0 the filter is off.
    smooth_current_tau: 2.0

# From its power_load, line 1.
/**/load:
  ros__parameters:
    kind: "constant_consumer"
    # (W) The consumer draws this much power. A negative value charges the battery.
    power_load: 25.0
