{{ config(materialized='view') }}

-- Grouping shows DuckDB that a dataset has one log, so that it skips the join when a query needs nothing of it.
with logs as (
    select
        {% for name in 'last_report_at has_clearances longest_open_min duration_spikes clock_spikes'.split() %}
            any_value({{ name }}) as {{ name }},
        {% endfor %}
        dataset
    from {{ ref('incident_logs') }}
    group by dataset
),

timed as (
    select
        incidents.*,
        logs.longest_open_min,
        incidents.cleared_at is null
        and coalesce(incidents.is_said_open, if(logs.has_clearances, true, null)) as is_open,
        {{ clock_minutes('logs.last_report_at') }} - {{ clock_minutes('incidents.occurred_at') }} as age_min,
        array_contains(logs.duration_spikes, cast(round(incidents.duration_min) as bigint))
        or array_contains(logs.clock_spikes, {{ minute_of_day('incidents.cleared_at') }}) as is_in_spike
    from {{ ref('fct_incident') }} as incidents
    left join logs on incidents.dataset = logs.dataset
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
