with logs as (
    select
        dataset,
        max(occurred_at) as last_report_at,
        count(cleared_at) > 0 as has_clearances,
        greatest(coalesce(percentile_cont(0.999) within group (order by duration_min), 0), 24 * 60) as longest_open_min
    from {{ ref('fct_incident') }}
    where {{ in_scope('incidents') }}
    group by dataset
),

spikes as (
    select
        dataset,
        measure,
        array_sort(array_agg(minute)) as minutes
    from {{ ref('incident_spikes') }}
    group by dataset, measure
)

select
    logs.dataset,
    logs.last_report_at,
    logs.has_clearances,
    logs.longest_open_min,
    durations.minutes as duration_spikes,
    clocks.minutes as clock_spikes
from logs
left join spikes as durations on logs.dataset = durations.dataset and durations.measure = 'duration'
left join spikes as clocks on logs.dataset = clocks.dataset and clocks.measure = 'clock'
