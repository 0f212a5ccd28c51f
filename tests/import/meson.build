test('import_fixes', executable('test_fixes', 'test_fixes.c', dependencies: simulator), suite: 'unit', protocol: 'tap')
