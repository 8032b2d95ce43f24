<?xml version="1.0" encoding="UTF-8" ?>
<scenario name="An agent that books a table">
  <recv request="INVITE">
    <action>
      <ereg regexp="http.*" search_in="hdr" header="X-Voiceproof-Tools-Url:" check_it="true" assign_to="tools"/>
    </action>
  </recv>
  <send retrans="500">
    <![CDATA[
      SIP/2.0 200 OK
      [last_Via:]
      [last_Record-Route:]
      [last_From:]
      [last_To:];tag=agent[call_number]
      [last_Call-ID:]
      [last_CSeq:]
      Contact: <sip:[local_ip]:[local_port]>
      Content-Type: application/sdp
      Content-Length: [len]

      v=0
      o=- 1 1 IN IP4 [local_ip]
      s=-
      c=IN IP4 [media_ip]
      t=0 0
      m=audio [rtpstream_audio_port] RTP/AVP 0
    ]]>
  </send>
  <recv request="ACK"/>
  <!-- SIPp cannot hear, so it leaves the caller time for its line. -->
  <pause milliseconds="5000"/>
  <nop>
    <action>
      <exec rtp_stream="first.ulaw,1,0"/>
      <exec command="[book] [$tools] [call_id] [local_port]"/>
    </action>
  </nop>
  <!-- book.py sends this when the write has returned. -->
  <recv request="MESSAGE"/>
  <pause milliseconds="500"/>
  <nop>
    <action>
      <exec rtp_stream="last.ulaw,1,0"/>
    </action>
  </nop>
  <recv request="BYE"/>
  <send>
    <![CDATA[
      SIP/2.0 200 OK
      [last_Via:]
      [last_From:]
      [last_To:]
      [last_Call-ID:]
      [last_CSeq:]
      Content-Length: 0
    ]]>
  </send>
</scenario>
