{% set words = {} %}
{{ read_vocabulary(words) }}
{% set dimensions = ['driver', 'vehicle', 'road', 'weather', 'time', 'crash_type'] %}

select
    dataset,
    crash_id,
    {% for dimension in dimensions %}
        {{ dimension_key(dimension) }},
    {% endfor %}
    crashed_at,
    latitude,
    longitude,
    site_id,
    route,
    km_post,
    street,
    district,
    killed,
    seriously_injured,
    injured,
    casualty_grade,
    vehicles,
    occupants,
    has_pedestrian,
    has_cyclist,
    has_alcohol,
    weight,
    stratum,
    psu,
    automation,
    party_basis,
    driver_age,
    driving_years,
    grade_pct,
    curve_radius_m,
    -- The dimensions' attributes stand here too, because DuckDB would join all six for any query of the wide view.
    {% for dimension in dimensions %}
        {{ dimension_columns(words, dimension) }},
    {% endfor %}
    has_count_conflict,
    is_corrected,
    extras,
    source_file,
    source_line
from {{ ref('int_crashes') }}
