{% set words = {} %}
{{ read_vocabulary(words) }}

with vehicles as (
    {{ latest_of_crash('vehicles', 'vehicle_id') }}
),

drivers as (
    select
        dataset,
        crash_id,
        vehicle_id,
        min(sex) as sex,
        min(age) as age
    from {{ ref('fct_person') }}
    where role in ('driver', 'cyclist') and {{ in_scope('crashes') }}
    group by dataset, crash_id, vehicle_id
    having count(*) = 1
)

select
    vehicles.dataset,
    vehicles.crash_id,
    vehicles.vehicle_id,
    {% for name in 'is_at_fault is_in_transport cause surface_condition surface_type median lanes curve grade
        traffic_control speed_limit_kmh vehicle_type vehicle_use vehicle_movement industry driver_age_band driving_years
        driving_experience licence_class driver_type trip_purpose'.split() %}
        {{ worded(words, name, 'vehicles.' ~ name) }} as {{ name }},
    {% endfor %}
    coalesce({{ worded(words, 'driver_sex', 'vehicles.driver_sex') }}, drivers.sex) as driver_sex,
    coalesce(vehicles.driver_age, drivers.age) as driver_age,
    vehicles.extras,
    vehicles.source_file,
    vehicles.source_line
from vehicles
left join drivers
    on
        vehicles.dataset = drivers.dataset
        and vehicles.crash_id = drivers.crash_id
        and vehicles.vehicle_id = drivers.vehicle_id
