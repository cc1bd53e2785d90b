{% macro age_band(words, age) -%}
    {{ first_word({
        'under 18': age ~ ' < 18',
        '18 to 30': age ~ ' <= 30',
        '31 to 50': age ~ ' <= 50',
        '51 to 64': age ~ ' <= 64',
        '65 and over': age ~ ' > 64',
    }, age, words.get('driver_age_band')) }}
{%- endmacro %}


{% macro experience_band(years) -%}
    {{ first_word({
        'under 1 year': years ~ ' < 1',
        '1 to 2 years': years ~ ' < 2',
        '2 to 5 years': years ~ ' < 5',
        '5 to 10 years': years ~ ' < 10',
        '10 years or more': years ~ ' >= 10',
    }, years) }}
{%- endmacro %}


{# The limits lie just above 25, 35 and 50 mph, so that a band holds the same roads in either unit. #}
{% macro speed_band(kmh, is_imperial) -%}
    {%- set conditions = {} -%}
    {%- for limit, imperial, metric in [
        ('<= 41', '25 mph or less', '40 km/h or less'),
        ('<= 60', '30 to 35 mph', '50 to 60 km/h'),
        ('<= 81', '40 to 50 mph', '70 to 80 km/h'),
        ('> 81', '55 mph or more', '90 km/h or more'),
    ] -%}
        {%- do conditions.update({imperial: kmh ~ limit ~ ' and ' ~ is_imperial, metric: kmh ~ limit}) -%}
    {%- endfor -%}
    {{ first_word(conditions, kmh) }}
{%- endmacro %}


{% macro season(month, is_southern) -%}
    {%- set northern = 'if(' ~ is_southern ~ ', ' ~ month ~ ' + 6, ' ~ month ~ ') % 12' -%}
    {{ first_word({
        'winter': northern ~ ' < 3',
        'spring': northern ~ ' < 6',
        'summer': northern ~ ' < 9',
        'autumn': northern ~ ' < 12',
    }) }}
{%- endmacro %}


{% macro time_band() -%}
    {{ first_word({
        'night': 'hour < 6',
        'morning peak': 'hour < 10',
        'midday': 'hour < 16',
        'evening peak': 'hour < 20',
        'evening': 'hour < 24',
    }) }}
{%- endmacro %}


{% macro alignment() -%}
    {%- set conditions = {} -%}
    {%- for curve in ['straight', 'curve'] -%}
        {%- do conditions.update({
            curve ~ ' and level': "curve = '" ~ curve ~ "' and grade = 'level'",
            curve ~ ' on a slope': "curve = '" ~ curve ~ "' and grade is not null",
        }) -%}
    {%- endfor -%}
    {{ first_word(conditions, 'grade') }}
{%- endmacro %}


{% macro casualty_grade(killed, serious, injured) -%}
    case
        when {{ killed }} >= 3 or {{ serious }} >= 11 then 3
        when {{ killed }} = 1 and {{ serious }} >= 8 or {{ killed }} = 2 and {{ serious }} >= 5 then 3
        when {{ killed }} is null or {{ serious }} is null then null
        when {{ killed }} >= 1 or {{ serious }} >= 3 then 2
        when {{ serious }} >= 1 or {{ injured }} >= 3 then 1
        when {{ injured }} < 3 then 0
    end
{%- endmacro %}
