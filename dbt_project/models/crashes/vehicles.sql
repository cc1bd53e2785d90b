{{ config(materialized='view') }}

{% set words = {} %}
{{ read_vocabulary(words) }}

select
    vehicles.dataset,
    vehicles.crash_id,
    vehicles.vehicle_id,
    vehicles.is_at_fault,
    vehicles.is_in_transport,
    vehicles.cause,
    vehicles.surface_condition,
    vehicles.surface_type,
    vehicles.median,
    vehicles.lanes,
    vehicles.curve,
    vehicles.grade,
    vehicles.traffic_control,
    vehicles.speed_limit_kmh,
    vehicles.vehicle_type,
    vehicles.vehicle_use,
    vehicles.vehicle_movement,
    vehicles.industry,
    vehicles.driver_sex,
    vehicles.driver_age,
    coalesce({{ age_band(words, 'vehicles.driver_age') }}, vehicles.driver_age_band) as driver_age_band,
    vehicles.driving_years,
    coalesce({{ experience_band('vehicles.driving_years') }}, vehicles.driving_experience) as driving_experience,
    vehicles.licence_class,
    vehicles.driver_type,
    vehicles.trip_purpose,
    vehicles.source_file,
    vehicles.source_line
{{ extra_columns('vehicles', 'vehicles') }}
from {{ ref('fct_vehicle') }} as vehicles
