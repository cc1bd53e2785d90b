{{ new_members('weather') }}
