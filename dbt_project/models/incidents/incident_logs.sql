with logs as (
    select
        dataset,
        max(occurred_at) as last_report_at,
        count(cleared_at) > 0 as has_clearances,
        greatest(coalesce(percentile_cont(0.999) within group (order by duration_min), 0), 24 * 60) as longest_open_min
    from {{ ref('fct_incident') }}
    where {{ in_scope('incidents') }}
    group by dataset
)

select
    logs.dataset,
    logs.last_report_at,
    logs.has_clearances,
    logs.longest_open_min,
    {% for measure in ['duration', 'clock'] %}
        if(
            bool_or(spikes.measure = '{{ measure }}'),
            array_sort(array_agg(spikes.minute) filter (where spikes.measure = '{{ measure }}')),
            null
        ) as {{ measure }}_spikes{{ ',' if not loop.last }}
    {% endfor %}
from logs
left join {{ ref('incident_spikes') }} as spikes on logs.dataset = spikes.dataset
group by all
