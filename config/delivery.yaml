# A delivery drone of the size of a DJI Matrice 100. See docs/calibrating.md.
/**/battery:
  ros__parameters:
    kind: battery
    preset: generic_lipo
    series: 6
    capacity: 4.5

/**/rotors:
  ros__parameters:
    kind: multirotor_consumer
    mass: 3.715
    rotor_count: 4
    rotor_diameter: 0.34
