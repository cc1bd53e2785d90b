{{ config(materialized='ephemeral') }}

{% set words = {} %}
{{ read_vocabulary(words) }}
{% set of_party = 'cause surface_condition surface_type median lanes curve grade traffic_control speed_limit_kmh
    vehicle_type vehicle_use vehicle_movement industry driver_age_band driving_years driving_experience licence_class
    driver_type trip_purpose'.split() %}
{% set as_given = 'crashed_at year month weekday hour latitude longitude site_id route km_post street district severity
    occupants has_alcohol weight stratum psu automation collision_type object_struck scene_state weather light
    road_class road_type area_type terrain junction road_position grade_pct curve_radius_m'.split() %}

with crashes as (
    {{ latest(source('crashes', 'crashes'), ['crash_id']) }}
),

people as (
    select
        dataset,
        crash_id,
        if(count(is_injured) > 0, count(case when injury = 'fatal' then 1 end), null) as killed,
        if(count(is_injured) > 0, count(case when injury = 'serious' then 1 end), null) as seriously_injured,
        if(count(is_injured) > 0, count(case when is_injured then 1 end), null) as injured,
        min(case when injury in ('minor', 'possible') then injury end) as lesser_injury,
        bool_or(role = 'pedestrian') as has_pedestrian,
        bool_or(role = 'cyclist') as has_cyclist,
        min_by(sex, case when role = 'driver' then {{ vehicle_order() }} end) as driver_sex,
        min_by(age, case when role = 'driver' then {{ vehicle_order() }} end) as driver_age,
        count(case when role = 'driver' then 1 end) as drivers
    from {{ ref('fct_person') }}
    where {{ in_scope('crashes') }}
    group by dataset, crash_id
),

vehicles as (
    select
        dataset,
        crash_id,
        count(*) as vehicles,
        bool_or(vehicle_type = 'bicycle') as has_cyclist,
        min_by(vehicle_id, case
            when is_at_fault then {{ vehicle_order() }}
            when coalesce(is_in_transport, true) then {{ vehicle_order() }} + 1e12
        end) as party_id
    from {{ ref('fct_vehicle') }}
    where {{ in_scope('crashes') }}
    group by dataset, crash_id
),

joined as (
    select
        crashes.dataset,
        crashes.crash_id,
        crashes.extras,
        crashes.source_file,
        crashes.source_line,
        {% for name in as_given %}
            {{ worded(words, name, 'crashes.' ~ name) }} as {{ name }},
        {% endfor %}
        {% for name in of_party %}
            coalesce({{ worded(words, name, 'crashes.' ~ name) }}, party.{{ name }}) as {{ name }},
        {% endfor %}
        {% for name in ['driver_sex', 'driver_age'] %}
            coalesce(
                {{ worded(words, name, 'crashes.' ~ name) }},
                if(party.vehicle_id is null, people.{{ name }}, party.{{ name }})
            ) as {{ name }},
        {% endfor %}
        {% for name in ['killed', 'seriously_injured', 'injured'] %}
            coalesce(crashes.{{ name }}, people.{{ name }}) as {{ name }},
        {% endfor %}
        coalesce(crashes.vehicles, vehicles.vehicles) as vehicles,
        coalesce(
            crashes.has_pedestrian, if(crashes.collision_type = 'pedestrian', true, people.has_pedestrian)
        ) as has_pedestrian,
        coalesce(
            crashes.has_cyclist,
            if(
                crashes.collision_type = 'cyclist' or vehicles.has_cyclist,
                true,
                coalesce(people.has_cyclist, vehicles.has_cyclist)
            )
        ) as has_cyclist,
        {{ first_word({
            'at fault': 'party.is_at_fault',
            'first vehicle': 'party.vehicle_id is not null or people.drivers > 0',
            'crash record': 'true',
        }) }} as party_basis,
        if(people.injured > 0, people.lesser_injury, {{ worded(words, 'injury', "'minor'") }}) as lesser_injury,
        coalesce(
            crashes.killed <> people.killed
            or crashes.seriously_injured <> people.seriously_injured
            or crashes.injured <> people.injured,
            false
        ) as has_count_conflict
    from crashes
    left join people on crashes.dataset = people.dataset and crashes.crash_id = people.crash_id
    left join vehicles on crashes.dataset = vehicles.dataset and crashes.crash_id = vehicles.crash_id
    left join {{ ref('fct_vehicle') }} as party
        on
            vehicles.dataset = party.dataset
            and vehicles.crash_id = party.crash_id
            and vehicles.party_id = party.vehicle_id
),

corrected as (
    {{ with_corrections('joined', 'extras source_file source_line party_basis lesser_injury has_count_conflict') }}
)

select
    crashes.dataset,
    {% for name in 'crash_id extras source_file source_line crashed_at hour site_id route km_post street district
        killed seriously_injured injured vehicles occupants has_pedestrian has_cyclist has_alcohol stratum psu cause
        collision_type object_struck scene_state weather light road_class road_type area_type terrain junction
        road_position grade_pct curve_radius_m surface_condition surface_type median lanes traffic_control
        speed_limit_kmh vehicle_type vehicle_use vehicle_movement industry driver_sex driver_age driving_years
        licence_class driver_type trip_purpose automation party_basis has_count_conflict is_corrected'.split() %}
        {{ worded(words, name, 'crashes.' ~ name) }} as {{ name }},
    {% endfor %}
    coalesce(year(crashes.crashed_at), crashes.year) as year,
    coalesce(month(crashes.crashed_at), crashes.month) as month,
    {{ season(
        'coalesce(month(crashes.crashed_at), crashes.month)',
        "coalesce(datasets.hemisphere = 'south', crashes.latitude < 0)"
    ) }} as season,
    coalesce({{ iso_weekday('crashes.crashed_at') }}, crashes.weekday) as weekday,
    -- Half a position is none, and so is 0, 0, which exports write for an empty one.
    if(abs(crashes.latitude) + abs(crashes.longitude) > 0, crashes.latitude, null) as latitude,
    if(abs(crashes.latitude) + abs(crashes.longitude) > 0, crashes.longitude, null) as longitude,
    coalesce(crashes.weight, 1) as weight,
    {{ casualty_grade('crashes.killed', 'crashes.seriously_injured', 'crashes.injured') }} as casualty_grade,
    {{ speed_band('crashes.speed_limit_kmh', "datasets.units = 'imperial'") }} as speed_band,
    {% set is_slight = 'crashes.injured > 0 and crashes.seriously_injured = 0 and crashes.lesser_injury = ' %}
    {% for name, conditions in {
        'severity': {
            'fatal': 'crashes.killed > 0',
            'serious': 'crashes.seriously_injured > 0',
            'minor': is_slight ~ "'minor'",
            'possible': is_slight ~ "'possible'",
            'none': 'crashes.killed = 0 and crashes.injured = 0',
        },
        'curve': {
            'curve': 'crashes.curve_radius_m < ' ~ var('curve_below_m'),
            'straight': 'crashes.curve_radius_m is not null',
        },
        'grade': {
            'uphill': 'crashes.grade_pct >= ' ~ var('slope_from_pct'),
            'downhill': 'crashes.grade_pct <= -' ~ var('slope_from_pct'),
            'level': 'crashes.grade_pct is not null',
        },
    }.items() %}
        coalesce(
            {{ worded(words, name, 'crashes.' ~ name) }}, {{ first_word(conditions, among=words.get(name)) }}
        ) as {{ name }},
    {% endfor %}
    coalesce(
        {{ age_band(words, 'crashes.driver_age') }}, {{ worded(words, 'driver_age_band', 'crashes.driver_age_band') }}
    ) as driver_age_band,
    coalesce(
        {{ experience_band('crashes.driving_years') }},
        {{ worded(words, 'driving_experience', 'crashes.driving_experience') }}
    ) as driving_experience
from corrected as crashes
inner join {{ source('loads', 'datasets') }} as datasets
    on crashes.dataset = datasets.dataset and datasets.kind = 'crashes'
