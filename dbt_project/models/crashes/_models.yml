models:
  - name: fct_crash
    description: One row per crash, with its measures, and the keys and attributes of the six dimensions.
    config: {meta: {of: crashes, key: [crash_id]}}
    columns:
      - {name: casualty_grade, description: "0: at most two slightly injured. 1: one or two seriously, or three or more slightly. 2: one or two killed, or three to ten seriously injured. 3: worse."}
      - {name: party_basis, description: "Whose driver, vehicle and road these are: at fault, first vehicle (the lowest-numbered one in transport) or crash record."}
      - {name: has_count_conflict, description: Whether the crash row's totals differ from its person rows. The crash row's are used.}
      - {name: is_corrected, description: Whether an analyst's correction applies.}
      - {name: extras, description: "The agency's own columns that the mapping lists, as a JSON object of texts."}
    data_tests:
      - has_key: {name: fct_crash_key, arguments: {columns: [dataset, crash_id], kind: crashes}}
      - joins_dimensions:
          name: fct_crash_dimensions
          arguments: {dimensions: [driver, vehicle, road, weather, time, crash_type], kind: crashes}

  - name: fct_vehicle
    description: One row per vehicle in a crash.
    config: {meta: {of: crashes, key: [crash_id]}}
    data_tests:
      - has_key: {name: fct_vehicle_key, arguments: {columns: [dataset, crash_id, vehicle_id], kind: crashes}}
      - belongs_to_a_crash

  - name: fct_person
    description: One row per person in a crash. Some sources list only the casualties.
    config: {meta: {of: crashes, key: [crash_id]}}
    data_tests:
      - has_key: {name: fct_person_key, arguments: {columns: [dataset, crash_id, person_id], kind: crashes}}
      - belongs_to_a_crash

  - name: crashes
    description: One row per crash, with every attribute. Unknown is null. Sum `weight` to count crashes.
  - name: vehicles
    description: One row per vehicle in a crash. Join crashes on dataset and crash_id for its weight.
  - name: people
    description: One row per person in a crash. Join crashes on dataset and crash_id for its weight.

  - name: corrections
    description: One row per value that an analyst has corrected.
    columns:
      - {name: is_applied, description: False while the dataset has no crash with this id.}

  - name: crash_summary
    description: One row per dataset, period, and value of severity, cause, alignment, weather, month or hour. The attribute `all` holds the totals.
    columns:
      - {name: period, description: "A year, `unknown`, or `all` for the years together."}
      - {name: value, description: "A value of the attribute; null is unknown."}
      - {name: crashes, description: "The number of crashes, weighted in a survey."}
      - {name: crashes_se, description: "Design-based standard error of the crashes; null for a full count."}
      - {name: crashes_lower, description: "Lower end of the 95% interval of the crashes."}
      - {name: crashes_upper, description: "Upper end of the 95% interval of the crashes."}
      - {name: crash_share, description: "Share of the crashes for which the attribute is known. A share is not a risk."}
      - {name: crash_share_lower, description: "Lower end of that share's 95% interval."}
      - {name: crash_share_upper, description: "Upper end of that share's 95% interval."}
      - {name: killed, description: "The number of deaths, weighted in a survey."}
      - {name: killed_se, description: "Design-based standard error of the deaths; null for a full count."}
      - {name: killed_lower, description: "Lower end of the 95% interval of the deaths."}
      - {name: killed_upper, description: "Upper end of the 95% interval of the deaths."}
      - {name: killed_share, description: "Share of the deaths for which the attribute is known. A share is not a risk."}
      - {name: killed_share_lower, description: "Lower end of that share's 95% interval."}
      - {name: killed_share_upper, description: "Upper end of that share's 95% interval."}
      - {name: seriously_injured, description: "The number of serious injuries, weighted in a survey."}
      - {name: seriously_injured_se, description: "Design-based standard error of the serious injuries; null for a full count."}
      - {name: seriously_injured_lower, description: "Lower end of the 95% interval of the serious injuries."}
      - {name: seriously_injured_upper, description: "Upper end of the 95% interval of the serious injuries."}
      - {name: seriously_injured_share, description: "Share of the serious injuries for which the attribute is known. A share is not a risk."}
      - {name: seriously_injured_share_lower, description: "Lower end of that share's 95% interval."}
      - {name: seriously_injured_share_upper, description: "Upper end of that share's 95% interval."}
      - {name: is_rare, description: A cause with under 1% of both crashes and deaths.}

  - name: crash_totals
    description: One row per dataset, year and severity, and one with the severity `all`. Weighted in a survey.
    columns:
      - {name: severity, description: "A severity, null for unknown, or `all`."}
      - {name: killed, description: "The number of deaths, weighted in a survey."}
      - {name: seriously_injured, description: "The number of serious injuries, weighted in a survey."}
