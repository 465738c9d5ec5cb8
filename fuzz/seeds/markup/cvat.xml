<?xml version="1.0" encoding="utf-8"?>
<annotations><version>1.1</version>
<meta><task><original_size><width>10</width><height>10</height></original_size></task></meta>
<image id="0" name="a.jpg" width="10" height="10">
<box label="sign" xtl="2.5" ytl="3" xbr="12" ybr="8"/>
<polygon label="pond" points="1,1;14,2;5,5;14,8;1,9"/>
<ellipse label="post" cx="4" cy="4" rx="1" ry="2"/>
</image>
<track id="0" label="cart">
<box frame="0" outside="0" xtl="1" ytl="1" xbr="4" ybr="4"/>
<box frame="1" outside="1" xtl="1" ytl="1" xbr="4" ybr="4"/>
</track>
</annotations>
