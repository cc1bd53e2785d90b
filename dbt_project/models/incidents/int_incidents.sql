{{ config(materialized='staged') }}

{% set words = {} %}
{{ read_vocabulary(words) }}
{{ read_vocabulary(words, 'incident_vocabulary') }}
{% set later = ['detected', 'arrived', 'cleared', 'recovered'] %}
{% set as_given = 'dataset incident_id incident_type occurred_at hour road direction km_post district road_type weather
    light lanes_blocked lane_position is_road_closed vehicles heavy_vehicles injured killed is_overturned has_fire
    has_hazmat is_in_work_zone extras source_file source_line'.split() %}

with incidents as (
    {{ latest(source('incidents', 'incidents'), ['incident_id']) }}
),

-- A clock time that lies on the start's date, and over twelve hours before the start, belongs to the next day.
unwrapped as (
    select
        incidents.*,
        datasets.time_zone,
        coalesce(incidents.hour = hour(incidents.occurred_at), false) as has_clock,
        coalesce(datasets.hemisphere = 'south', incidents.latitude < 0, false) as is_southern,
        {% for event in later %}
            incidents.{{ event }}_at + if(
                cast(incidents.{{ event }}_at as date) = cast(incidents.occurred_at as date)
                and incidents.{{ event }}_at < incidents.occurred_at - interval 12 hour,
                interval 1 day,
                interval 0 day
            ) as {{ event }}_local,
        {% endfor %}
        incidents.occurred_at as occurred_local
    from incidents
    inner join {{ source('loads', 'datasets') }} as datasets
        on incidents.dataset = datasets.dataset and datasets.kind = 'incidents'
),

-- When the clocks go back, an hour's times have two readings.
readings as (
    select
        {% for event in ['occurred'] + later %}
            {{ steady_minutes(event ~ '_local', 'time_zone') }} as {{ event }}_second,
            least(
                {{ steady_minutes(event ~ '_local', 'time_zone') }},
                {{ steady_minutes('(' ~ event ~ '_local - interval 1 hour)', 'time_zone') }} + 60
            ) as {{ event }}_first,
        {% endfor %}
        *
    from unwrapped
),

started as (
    select
        *,
        if(coalesce(cleared_second, arrived_second) < occurred_second, occurred_first, occurred_second) as start_min
    from readings
),

-- Of two readings, the one that gives the shorter time without running backwards.
elapsed as (
    select
        {% for event in later %}
            if({{ event }}_first >= start_min, {{ event }}_first, {{ event }}_second) - start_min as to_{{ event }},
        {% endfor %}
        *
    from started
),

-- The log's own minutes count where there are no times, or where they differ by an hour that the clocks may have moved.
timed as (
    select
        *,
        round(case
            when is_open then null
            when not has_clock or to_cleared is null then duration_min
            when
                abs(abs(duration_min - to_cleared) - 60) < 1
                and (time_zone is null or occurred_first < occurred_second or cleared_first < cleared_second)
                then duration_min
            else to_cleared
        end, 4) as minutes
    from elapsed
),

phased as (
    select
        *,
        round(to_detected, 4) as detection,
        round(to_arrived - coalesce(to_detected, 0), 4) as response,
        round(minutes - to_arrived, 4) as clearance,
        round(to_recovered - minutes, 4) as recovery
    from timed
),

derived as (
    select
        {% for name in as_given %}
            {{ worded(words, name) }} as {{ name }},
        {% endfor %}
        if(lower(replace(agency_type, '_', ' ')) = incident_type, null, agency_type) as agency_type,
        if(abs(latitude) + abs(longitude) > 0, latitude, null) as latitude,
        if(abs(latitude) + abs(longitude) > 0, longitude, null) as longitude,
        detected_local as detected_at,
        arrived_local as arrived_at,
        case
            when is_open then null
            else coalesce(cleared_local, {{ local_time('start_min + minutes', 'time_zone') }})
        end as cleared_at,
        recovered_local as recovered_at,
        if(minutes >= 0, minutes, null) as duration_min,
        {% for phase in ['detection', 'response', 'clearance', 'recovery'] %}
            if({{ phase }} >= 0 and has_clock, {{ phase }}, null) as {{ phase }}_min,
        {% endfor %}
        is_open as is_said_open,
        case
            when least(minutes, to_detected, to_arrived) < 0 then 'reversed'
            when abs(duration_min - minutes) > 2 then 'minutes disagree'
            when minutes = 0 then 'zero minutes'
        end as timing_fault,
        coalesce(least(detection, response, clearance, recovery) < 0, false) as has_reversed_phase,
        year(occurred_at) as year,
        month(occurred_at) as month,
        {{ iso_weekday('occurred_at') }} as weekday,
        {{ season('month(occurred_at)', 'is_southern') }} as season,
        {{ unknown_road(words, ['road_type', 'light']) }}
    from phased
)

select
    *,
    {{ dimension_key('time') }},
    {{ dimension_key('road') }},
    {{ dimension_key('weather') }}
from derived
