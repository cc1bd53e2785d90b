seeds:
  - name: incident_vocabulary
    description: The values that an incident's attributes can take.
    config: {column_types: {parent: string}}
  - name: incident_facts
    description: The columns of `incidents` that a forecast can use, and when each is known unless a mapping says otherwise.

models:
  - name: fct_incident
    description: >
      One row per incident, with its four phases. Minutes are true elapsed time where the mapping gives a time zone.
      A clock time over twelve hours before the start, on the same date, is moved to the next day.
    config: {meta: {of: incidents, key: [incident_id]}}
    columns:
      - {name: detection_min, description: Minutes from occurred_at to detected_at.}
      - {name: response_min, description: "Minutes to arrived_at, from detected_at or else occurred_at."}
      - {name: clearance_min, description: Minutes from arrived_at to cleared_at.}
      - {name: recovery_min, description: Minutes from cleared_at to recovered_at.}
      - {name: is_said_open, description: What the log itself says about being open.}
      - {name: timing_fault, description: The part of timing_flag that the row alone shows.}
      - {name: has_reversed_phase, description: Whether a phase ends before it begins. That phase's minutes are null.}
    data_tests:
      - has_key: {name: fct_incident_key, arguments: {columns: [dataset, incident_id], kind: incidents}}
      - joins_dimensions:
          name: fct_incident_dimensions
          arguments: {dimensions: [time, road, weather], kind: incidents}

  - name: incidents
    description: One row per incident, with its timeline, its facts and any doubt about its timing.
    columns:
      - {name: open_min, description: "For an open incident: minutes from its start to the log's last report."}
      - name: timing_flag
        description: >
          Why its duration is in no clearance figure and no model: reversed (a time lies before the start), zero minutes, minutes disagree (with the
          times, by over two), automatic closure or never closed. Null if it is sound.

  - name: incident_logs
    description: One row per incident log.
    columns:
      - {name: last_report_at, description: The start of its latest incident.}
      - {name: has_clearances, description: Whether it records when incidents clear.}
      - {name: longest_open_min, description: "An incident open for longer was never closed: a day, or the 99.9th percentile of durations if that is more."}
      - {name: duration_spikes, description: "Its durations in incident_spikes, in minutes."}
      - {name: clock_spikes, description: "Its clock times in incident_spikes, as minutes of the day."}

  - name: incident_spikes
    description: >
      One row per duration or clock time at which incidents seem to be closed automatically: at least ten incidents and
      0.2% of the log, and over four times the commonest value nearby.
    columns:
      - {name: measure, description: "duration, or clock for the time of day of clearance."}
      - {name: minute, description: "The duration in whole minutes, or the minute of the day."}
      - {name: incidents, description: The number of incidents.}
      - {name: commonest_nearby, description: "Incidents at the commonest other value: from two thirds of a duration to twice it, or within an hour of a clock time."}

  - name: secondary_crashes
    description: >
      One row per crash that began within 2 km of an earlier incident on the same road and direction, while that lasted
      (recovery included) or up to 15 minutes after, and within 4 hours of its start.
    columns:
      - {name: primary_id, description: The latest such earlier incident.}
      - {name: gap_min, description: Minutes between the two starts.}
      - {name: distance_km, description: "Along the road, or in a straight line where there are no kilometre posts."}

  - name: incident_clearance
    description: One row per log and value of type, road, month or time band, and one for the whole log. Figures are of cleared incidents with no timing flag.
    columns:
      - {name: attribute, description: "incident_type, road, month, time_band or all."}
      - {name: value, description: The attribute's value; null is unknown.}
      - {name: cleared, description: Incidents with a sound duration.}
      - {name: still_open, description: Incidents that have not cleared yet.}
      - {name: flagged, description: Incidents with a timing flag.}
      - {name: median_min, description: The median duration.}
      - {name: p90_min, description: The 90th percentile of duration.}
      - {name: cleared_in_30_share, description: The share that cleared in 30 minutes or less.}
      - {name: cleared_in_60_share, description: The share that cleared in 60 minutes or less.}
      - {name: cleared_in_90_share, description: The share that cleared in 90 minutes or less.}
      - {name: median_detection_min, description: The median of detection_min.}
      - {name: median_response_min, description: The median of response_min.}
      - {name: median_clearance_min, description: The median of clearance_min.}
      - {name: median_recovery_min, description: The median of recovery_min.}
      - {name: p90_response_min, description: The 90th percentile of response_min.}
      - {name: secondary_crashes, description: "Those that are in the table secondary_crashes. Null for a log without places, types or clearances."}
