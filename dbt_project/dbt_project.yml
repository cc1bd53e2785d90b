name: blackspot
version: "1.0"
profile: blackspot

flags:
  send_anonymous_usage_stats: false
  require_generic_test_arguments_property: true

vars:
  # Where a file gives only the radius or the gradient.
  curve_below_m: 4000
  slope_from_pct: 2
  # The models whose rows fill the tables that several kinds of data share.
  feeders:
    driver: [fct_crash]
    vehicle: [fct_crash]
    crash_type: [fct_crash]
    road: [fct_crash, int_incidents]
    weather: [fct_crash, int_incidents]
    time: [fct_crash, int_incidents]
    data_quality: [int_crash_checks, int_site_checks, int_incident_checks, int_trajectory_checks]

models:
  blackspot:
    +materialized: merged
    dimensions:
      +meta: {replaces: nothing}
