<configuration>
  <!-- Standard output carries the results. -->
  <appender name="errors" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{20} %msg%n</pattern>
    </encoder>
  </appender>
  <!-- Pekko warns of the connections that the end of each run closes. -->
  <logger name="org.apache.pekko" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="errors"/>
  </root>
</configuration>
