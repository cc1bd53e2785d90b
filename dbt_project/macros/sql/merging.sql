{#
    One row per key: the preferred one, else that of the later load, else the later row. Only keys whose hash repeats
    are sorted, and a dataset of one batch without duplicates is not searched at all.
#}
{% macro latest(rows, key) -%}
    {%- set hashed = quick_hash(['dataset'] + key) -%}
    select landed.*
    from {{ rows }} as landed
    where not exists (
        select 1
        from (
            select dataset, load_order, row_order
            from {{ rows }}
            where {{ hashed }} in (
                select {{ hashed }}
                from {{ rows }}
                where dataset in (
                    select files.dataset from {{ source('loads', 'files') }} as files
                    where files.load_order > 0 or files.rows_merged > 0
                )
                group by {{ hashed }}
                having count(*) > 1
            )
            qualify row_number() over (
                partition by dataset, {{ key | join(', ') }} order by preference desc, load_order desc, row_order desc
            ) > 1
        ) as beaten
        where beaten.dataset = landed.dataset
            and beaten.load_order = landed.load_order
            and beaten.row_order = landed.row_order
    )
{%- endmacro %}


{# A crash's vehicles or people come, all together, from the last load that has both the crash and that table. #}
{% macro latest_of_crash(table, own_key) -%}
    select members.*
    from ({{ latest(source('crashes', table), ['crash_id', own_key]) }}) as members
    where not exists (
        select 1
        from {{ source('crashes', 'crashes') }} as later
        inner join {{ source('loads', 'files') }} as files
            on later.dataset = files.dataset and later.load_order = files.load_order
        where files.table_name = '{{ table }}'
            and files.load_order > 0
            and later.dataset = members.dataset
            and later.crash_id = members.crash_id
            and later.load_order > members.load_order
    )
{%- endmacro %}


{# A condition: the row's dataset is being built. #}
{% macro in_scope(kind, dataset='dataset') -%}
    {{ dataset }} in (select scope.dataset from {{ source('loads', 'scope') }} as scope where scope.kind = '{{ kind }}')
{%- endmacro %}
