{% set words = {} %}
{{ read_vocabulary(words) }}

with people as (
    {{ latest_of_crash('people', 'person_id') }}
)

select
    dataset,
    crash_id,
    person_id,
    vehicle_id,
    {% for name in ['role', 'injury', 'sex', 'age', 'restraint'] %}
        {{ worded(words, name) }} as {{ name }},
    {% endfor %}
    coalesce(injury in ('serious', 'minor', 'possible'), is_injured) as is_injured,
    extras,
    source_file,
    source_line
from people
