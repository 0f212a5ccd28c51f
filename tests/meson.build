python = find_program('python3')
sanitized = get_option('b_sanitize') != 'none'

subdir('cli')
