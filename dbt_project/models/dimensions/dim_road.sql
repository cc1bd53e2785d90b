{{ new_members('road') }}
