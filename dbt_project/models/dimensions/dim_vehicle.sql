{{ new_members('vehicle') }}
