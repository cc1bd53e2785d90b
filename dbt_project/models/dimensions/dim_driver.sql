{{ new_members('driver') }}
