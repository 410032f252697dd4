<configuration>
  <!-- Standard output carries results, and may carry a blob. -->
  <appender name="errors" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <!-- Keys that a line does not have are left out. -->
      <pattern>%date{HH:mm:ss.SSS} %-5level %logger{0}%replace( session=%mdc{session} peer=%mdc{peer} transfer=%mdc{transfer} ){'\w+= ', ''}%message%n</pattern>
    </encoder>
  </appender>
  <logger name="io.reverbs.samples.store" level="INFO"/>
  <logger name="org.apache.pekko" level="ERROR"/>
  <!-- A port that is taken fails the command, which says so in one line. -->
  <logger name="org.apache.pekko.io.TcpListener" level="OFF"/>
  <root level="WARN">
    <appender-ref ref="errors"/>
  </root>
</configuration>
