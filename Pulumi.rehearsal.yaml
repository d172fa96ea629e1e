encryptionsalt: v1:9ESx5y1ANdM=:v1:yR48iaczYOC81Z7u:u0GyzYU3Oi9ubjXS2sFdrcd8pkX9yg==
