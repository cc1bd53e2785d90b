{{ config(materialized='view') }}

with timed as (
    select
        incidents.*,
        logs.longest_open_min,
        incidents.cleared_at is null
        and coalesce(incidents.is_said_open, if(logs.has_clearances, true, null)) as is_open,
        {{ clock_minutes('logs.last_report_at') }} - {{ clock_minutes('incidents.occurred_at') }} as age_min,
        by_duration.minute is not null or by_clock.minute is not null as is_in_spike
    from {{ ref('fct_incident') }} as incidents
    left join {{ ref('incident_logs') }} as logs on incidents.dataset = logs.dataset
    left join {{ ref('incident_spikes') }} as by_duration
        on
            incidents.dataset = by_duration.dataset
            and by_duration.measure = 'duration'
            and round(incidents.duration_min) = by_duration.minute
    left join {{ ref('incident_spikes') }} as by_clock
        on
            incidents.dataset = by_clock.dataset
            and by_clock.measure = 'clock'
            and {{ minute_of_day('incidents.cleared_at') }} = by_clock.minute
)

select
    timed.dataset,
    {% for name in 'incident_id incident_type agency_type occurred_at detected_at arrived_at cleared_at recovered_at
        duration_min detection_min response_min clearance_min recovery_min is_open'.split() %}
        timed.{{ name }},
    {% endfor %}
    if(timed.is_open, round(timed.age_min, 4), null) as open_min,
    coalesce(timed.timing_fault, case
        when timed.is_in_spike then 'automatic closure'
        when timed.is_open and timed.age_min > timed.longest_open_min then 'never closed'
    end) as timing_flag,
    {% for name in 'has_reversed_phase road direction km_post latitude longitude district lanes_blocked lane_position
        is_road_closed vehicles heavy_vehicles injured killed is_overturned has_fire has_hazmat
        is_in_work_zone year month weekday hour time_band road_type light weather'.split() %}
        timed.{{ name }},
    {% endfor %}
    timed.source_file,
    timed.source_line
{{ extra_columns('incidents', 'timed') }}
from timed
