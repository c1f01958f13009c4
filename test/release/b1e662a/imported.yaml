# Imported from rover.sdf.

# From LinearBatteryPlugin, line 5.
# Run time at 25 W: 2653 s as written, but 32 s as Gazebo really ran it, because fix_issue_225 is
# off. The run time as written is kept; for Gazebo's, add time_scale: 88.4.
# Not carried over: battery_name 'main' (line 6): the node and its topics have names of their own
# Not carried over: voltage '12.6' (line 7): only the first reading; the voltage follows from the
# charge
/**/battery:
  ros__parameters:
    kind: "battery"
    # (Ah) Capacity; also used by voltage_ramp.
    capacity: 1.8
    # (Ah) Charge at the start. Unset: full.
    initial_charge: 1.7
    # (V) Open-circuit voltage when full.
    constant_coef: 12.6
    # (V) Change of the open-circuit voltage from full to empty.
    linear_coef: -3.0
    # (Ω) Series resistance.
    resistance: 0.08
    # (s) Time constant of a low-pass filter on the load; 0 is off.
    smooth_current_tau: 2.0

# From its power_load, line 5.
/**/load:
  ros__parameters:
    kind: "constant_consumer"
    # (W) The load; a negative one charges.
    power_load: 25.0
