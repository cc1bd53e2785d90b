-- noqa: disable=LT02
{# Each test returns the offending rows, and looks only at the datasets being built. #}

{% test has_key(model, columns, kind=none) %}
    {% set is_built = in_scope(kind) if kind else 'true' %}
    select {{ columns | join(', ') }}
    from {{ model }}
    where {{ is_built }} and {{ quick_hash(columns) }} in (
        select {{ quick_hash(columns) }} from {{ model }} where {{ is_built }}
        group by 1
        having count(*) > 1 or bool_or({{ columns | join(' is null or ') }} is null)
    )
    group by all
    having count(*) > 1 {% for column in columns %} or {{ column }} is null {% endfor %}
{% endtest %}


{% test joins_dimensions(model, dimensions, kind) %}
    {% for dimension in dimensions %}
        select '{{ dimension }}' as dimension, used.{{ dimension }}_key
        from (select distinct {{ dimension }}_key from {{ model }} where {{ in_scope(kind) }}) as used
        left join {{ ref('dim_' ~ dimension) }} as members on used.{{ dimension }}_key = members.{{ dimension }}_key
        group by all
        having count(members.{{ dimension }}_key) <> 1
        {{ 'union all' if not loop.last }}
    {% endfor %}
{% endtest %}


{% test belongs_to_a_crash(model) %}
    select members.dataset, members.crash_id
    from {{ model }} as members
    where {{ in_scope('crashes', 'members.dataset') }} and not exists (
        select 1 from {{ ref('fct_crash') }} as crashes
        where crashes.dataset = members.dataset and crashes.crash_id = members.crash_id
    )
{% endtest %}


{% test rows_add_up(model) %}
    select dataset, source_file from {{ model }} where rows_read <> rows_kept + rows_merged + rows_rejected
{% endtest %}
