display_information:
  name: duly
  description: Runs agents on a schedule, and reports back
features:
  bot_user:
    display_name: duly
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /schedule
      description: Make and manage schedules
      usage_hint: "every weekday at 8:30 summarize #support"
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:write
      - users:read
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - channel_id_changed
      - channel_left
      - group_left
      - member_left_channel
      - message.channels
      - message.groups
      - message.im
      - user_change
  org_deploy_enabled: false
  token_rotation_enabled: false
