{{ new_members('crash_type') }}
