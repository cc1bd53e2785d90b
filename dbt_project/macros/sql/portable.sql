{# What DuckDB and Spark spell differently. Every other piece of SQL in the project runs on both. #}

{% macro iso_weekday(stamp) -%}
    {{ 'weekday(' ~ stamp ~ ') + 1' if on_spark() else 'isodow(' ~ stamp ~ ')' }}
{%- endmacro %}

{% macro row_key(columns) -%}
    {%- if on_spark() -%}
        xxhash64(to_json(struct({{ columns | join(', ') }})))
    {%- else -%}
        cast(hash({{ columns | join(', ') }}) >> 1 as bigint)
    {%- endif -%}
{%- endmacro %}

{# Unlike `row_key`, it may not tell a null in one column from a null in the next. #}
{% macro quick_hash(columns) -%}
    {{ 'xxhash64' if on_spark() else 'hash' }}({{ columns | join(', ') }})
{%- endmacro %}

{% macro on_spark() -%}
    {{- 'yes' if target is defined and target.type == 'spark' else '' -}}
{%- endmacro %}

{% macro sql_type(data_type) -%}
    {{- {'text': 'string', 'integer': 'bigint', 'time': 'string'}.get(data_type, data_type) -}}
{%- endmacro %}

{# One of a row's extras, as text. #}
{% macro extra(name, extras='extras') -%}
    {{ 'get_json_object' if on_spark() else 'json_extract_string' }}({{ extras }}, '$.{{ name }}')
{%- endmacro %}
