{#
    A column of few words is stored as an enum, which DuckDB groups and filters four times as fast as text.
    The words are in alphabetical order, so that the column also sorts and compares as text does.
#}
{% macro word_type(words) -%}
    {%- if on_spark() or not words -%}
        string
    {%- else -%}
        enum('{{ words | unique(true) | sort(case_sensitive=true) | map('replace', "'", "''") | join("', '") }}')
    {%- endif -%}
{%- endmacro %}


{#
    The first word whose condition holds; null at once where `given` is. `among` is the column's vocabulary, if that
    has more words.
#}
{% macro first_word(conditions, given='true', among=none) -%}
    {%- set type = word_type((among or conditions) | list) -%}
    case when {{ given }} is null then null
    {%- for word, condition in conditions.items() %}
        when {{ condition }} then cast('{{ word | replace("'", "''") }}' as {{ type }})
    {%- endfor %}
    end
{%- endmacro %}


{# Fills `words` with each column's values, and the parent of each. #}
{% macro read_vocabulary(words, seed='crash_vocabulary') -%}
    {%- set relation = ref(seed) -%}
    {%- if run_query is defined and execute -%}
        {%- for row in run_query('select * from ' ~ relation).rows -%}
            {%- do words.setdefault(row['attribute'], {}).update({row['value']: row.get('parent')}) -%}
        {%- endfor -%}
        {%- do words.update(driver_sex=words['sex'], injury=words['severity']) -%}
    {%- endif -%}
{%- endmacro %}


{#
    A value for the column `name`, in the type of its vocabulary if it has one. Mappings and corrections let no other
    word through, and `try_cast` is worked out once per word, where `cast` is once per row.
#}
{% macro worded(words, name, value=none) -%}
    {%- if name in words -%}
        try_cast({{ value or name }} as {{ word_type(words[name] | list) }})
    {%- else -%}
        {{ value or name }}
    {%- endif -%}
{%- endmacro %}


{# The value one level up the concept hierarchy. #}
{% macro parent_of(words, name) -%}
    {%- set children = {} -%}
    {%- for value, parent in words.get(name, {}).items() if parent -%}
        {%- do children.setdefault(parent, []).append(name ~ " = '" ~ value | replace("'", "''") ~ "'") -%}
    {%- endfor -%}
    {%- for parent in children -%}
        {%- do children.update({parent: children[parent] | join(' or ')}) -%}
    {%- endfor -%}
    {{ first_word(children, name) }}
{%- endmacro %}
