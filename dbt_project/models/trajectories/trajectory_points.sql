{{ config(materialized='view') }}

{% set is_within = 'points.dataset = renamed.dataset
    and points.recording = renamed.source_recording
    and points.vehicle_id = renamed.source_vehicle_id
    and points.time_s between renamed.start_s and renamed.end_s' %}
{% set renamed %}
    (select * from {{ ref('passages') }} where recording <> source_recording or vehicle_id <> source_vehicle_id)
{% endset %}

-- Few passages are renamed, and often none. The other points then pass through at no cost.
{% for named_by in ['points', 'renamed'] %}
    select
        points.dataset,
        {{ named_by }}.recording,
        {{ named_by }}.vehicle_id,
        points.time_s,
        points.x_m,
        points.y_m,
        points.lane,
        points.length_m,
        points.width_m,
        points.speed_mps,
        points.heading_deg,
        points.vehicle_class,
        points.source_file,
        points.source_line
    {{ extra_columns('trajectory_points', 'points') }}
    from {{ ref('fct_trajectory_point') }} as points
    {{ 'anti' if loop.first else 'inner' }} join {{ renamed }} as renamed on {{ is_within }}
    {{ 'union all' if loop.first }}
{% endfor %}
