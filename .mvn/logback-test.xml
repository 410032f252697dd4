<!--
  Tests provoke failures, so their log goes to each module's target/test.log and not to the screen.
  -Dlog.level=DEBUG logs more, and -Dlog.console=INFO shows the log as it is written.
-->
<configuration>
  <variable name="pattern" value="%date{HH:mm:ss.SSS} %-5level [%thread] %logger{0} %mdc %message%n"/>
  <appender name="file" class="ch.qos.logback.core.FileAppender">
    <file>target/test.log</file>
    <append>false</append>
    <encoder>
      <pattern>${pattern}</pattern>
    </encoder>
  </appender>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <filter class="ch.qos.logback.classic.filter.ThresholdFilter">
      <level>${log.console:-OFF}</level>
    </filter>
    <encoder>
      <pattern>${pattern}</pattern>
    </encoder>
  </appender>
  <root level="${log.level:-INFO}">
    <appender-ref ref="file"/>
    <appender-ref ref="console"/>
  </root>
</configuration>
