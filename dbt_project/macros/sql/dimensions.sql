{# The attributes that make a row of each dimension. `dimension_columns` adds their ancestors. #}
{% macro dimension_attributes(dimension) -%}
    {{- {
        'driver': 'driver_sex driver_age_band driving_experience licence_class driver_type trip_purpose',
        'vehicle': 'vehicle_type vehicle_use vehicle_movement industry',
        'road': 'road_class road_type area_type terrain surface_condition surface_type median lanes junction curve
            grade traffic_control light speed_limit_kmh speed_band',
        'weather': 'weather',
        'time': 'year month season weekday hour',
        'crash_type': 'severity cause collision_type object_struck road_position scene_state',
    }[dimension] -}}
{%- endmacro %}


{% macro dimension_key(dimension) -%}
    {{ row_key(dimension_attributes(dimension).split()) }} as {{ dimension }}_key
{%- endmacro %}


{# A dimension's attributes, each followed by the one above it in the concept hierarchy. #}
{% macro dimension_columns(words, dimension) -%}
    {%- set parents = {
        'driver_age_band': 'driver_age_group', 'driving_experience': 'experience_group',
        'licence_class': 'licence_group', 'trip_purpose': 'purpose_group', 'vehicle_type': 'vehicle_class',
        'vehicle_use': 'use_group', 'vehicle_movement': 'movement_group', 'road_class': 'road_class_group',
        'surface_condition': 'surface_group', 'surface_type': 'paving', 'junction': 'junction_group',
        'grade': 'grade_group', 'traffic_control': 'control_group', 'light': 'light_group', 'weather': 'weather_group',
        'severity': 'severity_group', 'cause': 'cause_group', 'collision_type': 'collision_group',
        'road_position': 'road_position_group',
    } -%}
    {%- for name in dimension_attributes(dimension).split() -%}
        {{ name }}
        {%- if name in parents -%}
            , {{ parent_of(words, name) }} as {{ parents[name] }}
        {%- elif name == 'curve' -%}
            , {{ alignment() }} as alignment
        {%- elif name == 'weekday' -%}
            , {{ first_word({'weekday': 'weekday <= 5', 'weekend': 'weekday > 5'}) }} as day_type
        {%- elif name == 'hour' -%}
            , {{ time_band() }} as time_band
        {%- endif -%}
        {{ ', ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{# For a fact that knows only some of a road's attributes: the others, as nulls. #}
{% macro unknown_road(words, known) -%}
    {%- for name in dimension_attributes('road').split() if name not in known and name in words -%}
        {{ worded(words, name, 'null') }} as {{ name }},
    {% endfor -%}
    cast(null as bigint) as lanes,
    cast(null as double) as speed_limit_kmh,
    {{ speed_band('null', 'false') }} as speed_band
{%- endmacro %}


{# The rows of those feeders of a shared table that this build runs. #}
{% macro fed_rows(name, columns) -%}
    {%- set selects = [] -%}
    {%- for feeder in (var('feeders')[name] if var('feeders') is mapping else [name]) -%}
        {%- set relation = ref(feeder) -%}
        {%- if selected_resources is not defined or 'model.blackspot.' ~ feeder in selected_resources -%}
            {%- do selects.append('select ' ~ columns ~ ' from ' ~ relation) -%}
        {%- endif -%}
    {%- endfor -%}
    {{ selects | join(' union all ') }}
{%- endmacro %}


{# The members that this build's facts use, and that the dimension lacks. #}
{% macro new_members(dimension) -%}
    {%- set words = {} -%}
    {{ read_vocabulary(words) }}
    {%- set key = dimension ~ '_key' -%}
    {%- set columns = ([key] + dimension_attributes(dimension).split()) | join(', ') -%}
    select {{ key }}, {{ dimension_columns(words, dimension) }}
    from (
        select distinct {{ columns }}
        from ({{ fed_rows(dimension, columns) }}) as fed
        {% if load_relation is defined and execute and load_relation(this) is not none -%}
            where not exists (select 1 from {{ this }} as held where held.{{ key }} = fed.{{ key }})
        {%- endif %}
    ) as members
{%- endmacro %}
