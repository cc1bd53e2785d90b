{{ new_members('time') }}
