{{ config(materialized='view') }}

select
    points.dataset,
    coalesce(passages.recording, points.recording) as recording,
    coalesce(passages.vehicle_id, points.vehicle_id) as vehicle_id,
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
-- Most passages keep their names, and most warehouses have none that does not: then the join costs nothing.
left join (
    select * from {{ ref('passages') }}
    where recording <> source_recording or vehicle_id <> source_vehicle_id
) as passages
    on
        points.dataset = passages.dataset
        and points.recording = passages.source_recording
        and points.vehicle_id = passages.source_vehicle_id
        and points.time_s between passages.start_s and passages.end_s
